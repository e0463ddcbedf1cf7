name: rmtlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2.1
  - scipy>=1.14
  - matplotlib-base>=3.10.7
  - contourpy>=1.2
  - pillow>=10.4
  - joblib>=1.5
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - jupyterlab>=4.2
  - ipywidgets>=8.1
  - ipython>=8.13
  - filelock>=3.13
  - pandas>=2.2.2
  - scikit-learn>=1.6
  - narwhals>=2
  # For the tests.
  - nbval>=0.11
  - beautifulsoup4
  - nbclient
  - nbformat
  - pytest>=8
  - pytest-xdist
  - hypothesis
  - mpmath
  - psutil
  - distributed
  - polars
  - pyarrow
  - pip
  - pip:
      - --editable .
