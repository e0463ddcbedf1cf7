"""Limits on sizes, checked before memory is allocated, and on magnitudes, to prevent overflow."""

MAX_ATOMS = 20_000
MAX_DIMENSION = 10_000_000
MAX_SAMPLES = 10**12
MAX_TRIALS = 10_000_000
MAX_JOBS = 4096
MAX_ENTRIES = 250_000_000  # of any one array that a simulation builds: 2 GB

MAX_SQUARED = 1e140  # of a parameter that a formula squares
MIN_RATIO = 1e-9  # of a law's p_over_n
MAX_RATIO = 1e9
MAX_ATOM_VALUE = 1e290  # times MAX_RATIO, a law's upper edge is still finite
MAX_ATOM_RATIO = 1e50  # between positive atoms, whose fourth powers must not underflow
MIN_SIMULATION_SCALE = 1e-50  # of amplitudes, standard deviations and √weights, which multiply
MAX_SIMULATION_SCALE = 1e50


def check_entry_count(name: str, entries: float) -> None:
    """Raise ValueError if the array described by `name` would exceed `MAX_ENTRIES`."""
    if entries > MAX_ENTRIES:
        raise ValueError(f"{name} needs {entries:,.0f} entries; the limit is {MAX_ENTRIES:,}")
