"""The law made quantitative: the carrier decides, not the kind."""

import math
from functools import partial

from law_core.claims.claim import Claim
from law_core.claims.floor_words import faded, faint, fine_grained, merged, separated, visible
from law_core.claims.words import crosses_over, determined, injective, readable_from_one_unit, resists

CLAIMS = (
    Claim(
        "distant-classes-survive",
        "class signatures stand clear of the floor at every λ, however coarse it is ⇒ determined",
        partial(separated, most_grain=math.inf),
        determined,
        needs=("disc",),
        coarse=True,
        module="discrete_unstable",
    ),
    Claim(
        "separated-classes-survive",
        "class signatures stand clear of a fine-grained floor, or far clear of any, at every λ ⇒ determined",
        separated,
        determined,
        needs=("disc",),
        module="discrete_unstable",
    ),
    Claim(
        "merged-classes-are-lost",
        "the classes sink into a fine-grained floor at some λ ⇒ not determined",
        merged,
        ~determined,
        needs=("disc",),
        module="discrete_unstable",
    ),
    Claim(
        "visible-continuous-survives",
        "x_c's mean signature stands above the floor, however it is encoded ⇒ does not resist",
        visible,
        ~resists,
        needs=("cont",),
        module="hidden_topological_encoding",
    ),
    Claim(
        "floor-crossover",
        "x_c is faint on a fine-grained floor and the classes stand clear of it ⇒ resists and determined",
        fine_grained & faint & separated,
        crosses_over,
        needs=("cont", "disc"),
        smeared=("cont",),
        spared=("disc",),
        module="no_crossover",
    ),
    Claim(
        "injective-determines",
        "clean shadows six noise widths apart, and not crowded ⇒ readable",
        injective,
        readable_from_one_unit,
        single_unit=True,
        module="injective_with_resistance",
    ),
    Claim(
        "faded-mean-resists",
        "x_c's mean signature sinks under the floor ⇒ resists",
        faded,
        resists,
        needs=("cont",),
        averaging=True,
        smeared=("cont",),
        module="injective_with_resistance",
    ),
    Claim(
        "faint-resists",
        "neither the mean signature nor the floor varies with x_c ⇒ resists",
        faint,
        resists,
        needs=("cont",),
        smeared=("cont",),
        coarse=True,
        module="injective_with_resistance",
    ),
    Claim(
        "buried-continuous-resists",
        "neither the mean signature nor a fine-grained floor varies with x_c ⇒ resists",
        fine_grained & faint,
        resists,
        needs=("cont",),
        smeared=("cont",),
        module="injective_with_resistance",
    ),
)
