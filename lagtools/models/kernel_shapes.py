"""The shapes of the kernel, which the compiled loops identify by an integer."""

GAUSSIAN, LAPLACE, EPANECHNIKOV, TRICUBE = range(4)
SHAPES = {
    "gaussian": GAUSSIAN,
    "laplace": LAPLACE,
    "epanechnikov": EPANECHNIKOV,
    "tricube": TRICUBE,
}
