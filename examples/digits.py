"""Real data: scikit-learn's digits, turned by a hidden angle and mean-pooled through a trained network.

    python examples/digits.py digits.npz && shadowlaw check digits.npz

x_d is the digit and x_c the angle. Each of the K views of an image is turned by x_c + λ·ξ.
The images are the UCI optical digits of E. Alpaydin and C. Kaynak.
"""

import argparse

import numpy as np
from scipy.ndimage import map_coordinates
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

LAMBDAS = (0.0, 0.25, 0.5, 1.0, 2.0)
K = 16
LARGEST_ANGLE = 0.6


def turned(images, angles):
    """Each 8 × 8 image, turned about its centre by its own angle in radians."""
    row, column = np.indices((8, 8)).reshape(2, 1, 64) - 3.5
    cos, sin = np.cos(angles)[:, None], np.sin(angles)[:, None]
    image = np.broadcast_to(np.arange(len(images))[:, None], (len(images), 64))
    places = [image, cos * row - sin * column + 3.5, sin * row + cos * column + 3.5]
    return map_coordinates(images, places, order=1, mode="grid-constant")


def record(rng):
    data = load_digits()
    chosen = rng.permutation(len(data.target))
    images, labels = data.images[chosen] / 16, data.target[chosen]
    # The network learns from images of its own, so it cannot have memorised those that are recorded.
    taught, recorded = np.split(np.arange(len(chosen)), [len(chosen) // 5])
    lessons = taught.repeat(12)
    network = MLPClassifier((64,), learning_rate_init=0.01, early_stopping=True, random_state=0)
    network.fit(turned(images[lessons], rng.uniform(-LARGEST_ANGLE, LARGEST_ANGLE, len(lessons))), labels[lessons])

    # An image appears three times at each λ, and `group` keeps those rows in one fold.
    group = np.tile(recorded.repeat(3), len(LAMBDAS))
    lam = np.repeat(LAMBDAS, 3 * len(recorded))
    x_c = rng.uniform(-LARGEST_ANGLE, LARGEST_ANGLE, len(group))
    pooled = np.zeros((len(group), 64))
    for _ in range(K):
        views = turned(images[group], x_c + lam * rng.normal(size=len(group)))
        pooled += np.maximum(views @ network.coefs_[0] + network.intercepts_[0], 0) / K
    return {"lambda": lam, "x_c": x_c, "x_d": labels[group], "group": group, "embedding": pooled}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", nargs="?", default="digits.npz")
    np.savez(parser.parse_args().out, **record(np.random.default_rng(0)))
