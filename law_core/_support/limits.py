"""Sizes past which input is refused before any work starts. Each lies well above real use."""

MAX_K = 65_536
MAX_SWEPT_KS = 32
MAX_N = 200_000
MAX_FEATURES = 16_384
MAX_DRAWS = 4096
# A covariance is factorised for each K, at a cost that grows as the cube.
MAX_COVARIANCE_FEATURES = 4096
# Expected in one ensemble. The Poisson likelihood of more would be lost in rounding.
MAX_COUNTS = 1e12
MAX_CLASSES = 64
MAX_LAMBDAS = 200
MAX_LAMBDA = 1e6
# Of a feature, the noise or x_c. Fourth powers of larger numbers would overflow.
MAX_MAGNITUDE = 1e60
MAX_CELL_VALUES = 50_000_000
MAX_NAME_LENGTH = 200
MAX_DOCUMENT_BYTES = 16 * 2**20
# Larger seeds could spell out the entropy of a spawned stream.
MAX_SEED = 2**63 - 1
