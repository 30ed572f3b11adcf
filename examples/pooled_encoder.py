"""A trained encoder with mean pooling: does the pooled embedding forget how its inputs were turned?

A bag holds K handwritten copies of one digit, x_d. Each is turned by x_c + λ·ξ radians, multiplied by the bag's gain
and given pixel noise. A network that was trained to ignore turns embeds each, and the embeddings are averaged exactly.
The images are the UCI optical digits of E. Alpaydin and C. Kaynak, which come with scikit-learn.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import rotate
from scipy.special import ndtr
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

from law_core import Substrate

DIGITS, COPIES, STEPS = range(10), 80, 72
PIXEL_NOISE, GAIN_SPREAD = 0.1, 0.2

data = load_digits()
upright = np.array([data.images[data.target == digit][: 2 * COPIES] / 16 for digit in DIGITS], np.float32)
# By step of the turn, digit, copy and pixel. The network learns from copies of its own.
turned = [rotate(upright, 360 * step / STEPS, (2, 3), reshape=False, order=1) for step in range(STEPS)]
taught, shown = np.split(np.reshape(turned, (STEPS, len(DIGITS), -1, 64)), 2, axis=2)

lessons = taught[::2]
network = MLPClassifier((32,), learning_rate_init=0.01, early_stopping=True, random_state=0)
network.fit(lessons.reshape(-1, 64), np.indices(lessons.shape[:3])[1].ravel())
weights, biases = network.coefs_[0], network.intercepts_[0]


def embedding(units):
    step = np.rint((units.x_c + units.spread) * STEPS / (2 * np.pi)).astype(int) % STEPS
    copy = (COPIES * ndtr(units.draws[:, 0])).astype(int) % COPIES
    image = shown[step, units.x_d, copy]
    pixels = np.exp(GAIN_SPREAD * units.shared) * image + PIXEL_NOISE * units.draws[:, 1:]
    return np.maximum(pixels @ weights + biases, 0)


encoder = Substrate("encoder", embedding, x_c=(-0.8, 0.8), x_d=DIGITS, noise=0, k=16, draws=65, shared=1)
# Only noise after the average lets a loss be shown. This much is about twice a feature's standard deviation.
coarse = replace(encoder, name="coarse readout", noise=1.6)
