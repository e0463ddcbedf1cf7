"""PCA, product-PCA and weighted PCA of a data matrix.

Data flows one way, and each stage has its own modules:

1. Validate: `rmtlib.validation.matrices`.
2. Preprocess: `preprocessing` copies, centres and standardizes.
3. Decompose: `covariance`, `sample_covariance` and `product_covariance`.
4. Estimate the noise and the rank: `rank` lists the steps. Then `spikes`, `reliability` and
   `weights` describe each spike.
5. Return a result: `decomposition`, `fit`, `weighted_fit` and `summary`.

Start with `pca`, which holds the three public functions.
"""
