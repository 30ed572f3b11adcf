"""The child's side of a sandbox: orders come on standard input, and answers go to standard output."""

import faulthandler
import os
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from adversarial_substrates.hunt.jobs import PATIENCE
from adversarial_substrates.hunt.judging import work
from adversarial_substrates.hunt.package_code import package_digest
from adversarial_substrates.hunt.quarry import Quarry
from adversarial_substrates.hunt.rows import Row
from adversarial_substrates.hunt.sandbox import Message, Order
from law_core.errors import InvalidInput

# The limit on anything but judging. It also ends the sandboxes that a killed hunt left on a cluster.
IDLE_SECONDS = 300
# Taken now, since the files may change while this process lives.
PACKAGE = package_digest()


def serve() -> None:
    # A user's claim may print or read, so the pipes move out of its way.
    with (
        suppress(EOFError, BrokenPipeError, pickle.UnpicklingError),
        os.fdopen(os.dup(0), "rb") as orders,
        os.fdopen(os.dup(1), "wb") as answers,
        Path(os.devnull).open("r+b") as nowhere,
    ):
        os.dup2(nowhere.fileno(), 0)
        os.dup2(2, 1)
        while True:
            _fill(pickle.load(orders), answers, nowhere)


def _fill(order: Order, answers: BinaryIO, nowhere: BinaryIO) -> None:
    def send(message: Message, limit: float = IDLE_SECONDS) -> None:
        pickle.dump(message, answers)
        answers.flush()
        # This watchdog needs no interpreter lock, so it also ends a hang inside compiled code.
        faulthandler.dump_traceback_later(limit, exit=True, file=nowhere)

    def announce(row: Row) -> None:
        send(("judging", row), order.timeout * PATIENCE[row.stage])

    try:
        for row in work(_opened(order.quarry), order.job, announce):
            send(("judged", row))
    except InvalidInput as error:
        send(("error", str(error)))
    else:
        send(("done", None))


@cache
def _opened(pickled: bytes) -> Quarry:
    try:
        quarry: Quarry = pickle.loads(pickled)
    except Exception as error:
        raise InvalidInput(
            f"a worker cannot load the claim: {type(error).__name__}: {error}. "
            "Install what your file imports on every worker."
        ) from error
    if quarry.package != PACKAGE:
        raise InvalidInput(
            "a worker has another version of shadowlaw than this hunt. "
            "Install the same one everywhere, and run the command again."
        )
    return quarry
