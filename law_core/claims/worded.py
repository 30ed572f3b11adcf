"""The law as the paper words it (§0, §1, §5)."""

from law_core.claims import words
from law_core.claims.claim import Claim
from law_core.claims.words import determined, encoded, lossy, readable, resists, stable, unstable

CLAIMS = (
    Claim(
        "stable-discrete-survives",
        "readable and stable ⇒ determined (§1, §3.8)",
        readable & stable,
        determined,
        needs=("disc",),
        averaging=True,
        module="discrete_unstable",
    ),
    Claim(
        "unstable-discrete-is-lost",
        "readable and unstable ⇒ not determined (§5.1)",
        readable & unstable,
        ~determined,
        needs=("disc",),
        averaging=True,
        module="discrete_unstable",
    ),
    Claim(
        "encoded-continuous-resists",
        "readable and encoded ⇒ resists (§5.2)",
        readable & encoded,
        resists,
        needs=("cont",),
        averaging=True,
        encoded=True,
        smeared=("cont",),
        spared=("disc",),
        module="hidden_topological_encoding",
    ),
    Claim(
        "crossover",
        "readable, stable and lossy ⇒ resists and determined (§5.3)",
        readable & stable & lossy,
        words.crosses_over,
        needs=("cont", "disc"),
        averaging=True,
        smeared=("cont",),
        spared=("disc",),
        module="no_crossover",
    ),
    Claim(
        "lossy-resists",
        "readable and lossy ⇒ resists (§5.4)",
        readable & lossy,
        resists,
        needs=("cont",),
        averaging=True,
        smeared=("cont",),
        spared=("disc",),
        module="injective_with_resistance",
    ),
    Claim(
        "six-widths-determine",
        "clean shadows six noise widths apart ⇒ readable (§0, §5.4; its fall faults our threshold, not the law)",
        words.six_widths_apart,
        words.readable_from_one_unit,
        single_unit=True,
        module="injective_with_resistance",
    ),
    Claim(
        "injective-determines-probes",
        "injective ⇒ readable by the frozen probes (a claim about the paper's metric, not the law)",
        words.injective,
        words.readable_by_probes,
        single_unit=True,
        reader="frozen",
        module="injective_with_resistance",
    ),
)
