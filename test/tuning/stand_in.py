"""A builder and a runner with a made-up model and clock, on which the search runs in no time.

The model has four layers, each a kernel. A layer's place is its number, and it can be peeled.
"""

import math
import random
from dataclasses import dataclass, field

from iree_dispatch_py import RunError
from iree_dispatch_py.iree_flags import STRIP_ASSERTIONS
from iree_dispatch_py.plans.entries import Schedule
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Dispatch, FunctionReport, Kernel, KernelOp, PlacedOp
from iree_dispatch_py.tuning.candidates import Built, Choice, Sample
from iree_dispatch_py.tuning.kernels import Finding

TILING = "iree-opt-data-tiling"
EARLY = "iree-opt-experimental-early-data-tiling"
IM2COL = "iree-global-opt-use-im2col-for-convs"
O3 = "iree-opt-level"
PREPROCESSING = "iree-preprocessing-pass-pipeline"
REASSOCIATE = "iree-llvmcpu-reassociate-fp-reductions"
LAYERS = range(4)


def peeling(layer):
    return Choice(f"peel {layer}", schedules={str(layer): Schedule(peel=True)})


@dataclass
class StandIn:
    layer_seconds: object
    """From a layer, the set of flags that are on, and whether the layer is peeled."""
    found_alone: dict = field(default_factory=lambda: dict.fromkeys(range(3), 0.125))
    """By layer, the share of a call that peeling seems to save."""
    scheduled: tuple = (0,)
    """The layers that have a schedule of ours."""
    noise: float = 0.0
    drift: float = 0.0
    seed: int = 0
    failure: object = lambda candidate: None
    crashes: object = lambda candidate: False
    interrupt_at: float = math.inf
    clock: float = 0.0
    builds: list = field(default_factory=list)
    samples: int = 0
    modules: set = field(default_factory=set)

    def __post_init__(self):
        self.random = random.Random(self.seed)

    def now(self):
        return self.clock

    def wait(self, seconds):
        self.clock += seconds
        if self.clock >= self.interrupt_at:
            self.interrupt_at = math.inf
            raise KeyboardInterrupt

    def build(self, candidates, seconds):
        start, outcomes = self.clock, {}
        for each in candidates:
            if self.clock + 10 > start + seconds and (each.flags or each.schedules):
                self.wait(max(0, start + seconds - self.clock))
                break
            self.wait(10)
            self.builds.append(each)
            outcomes[each] = self.failure(each) or self.outcome(each)
        return outcomes

    def outcome(self, candidate):
        flags = {TILING, IM2COL, O3, PREPROCESSING, EARLY, REASSOCIATE} & dict(
            candidate.flags
        ).keys()
        self.modules.add(candidate)
        fingerprint = repr((sorted(flags), candidate.schedules))
        return Built(fingerprint, candidate.plan, self.report())

    def findings(self, holder, shares, deadline):
        assert list(shares) == [f"line {layer}" for layer in self.scheduled]
        return (Finding(peeling(layer), saving) for layer, saving in self.found_alone.items())

    def report(self):
        dispatches, kernels = [], []
        for layer in LAYERS:
            root, name = PlacedOp("conv", f"line {layer}", "", ""), f"kernel_{layer}"
            dispatches.append(Dispatch(layer, root, (root,), 0, 0, "", kernel=name))
            schedule = "tiles" if layer in self.scheduled else None
            kernels.append(Kernel(name, 1, 0, 0, ops=(KernelOp("conv", ""),), schedule=schedule))
        return Report((FunctionReport("main", "", "", tuple(dispatches), (), ()),), tuple(kernels))

    def check(self, candidate):
        return ["checked"]

    def discard(self, candidate):
        self.modules.remove(candidate)

    def sample(self, candidate, *, by_kernel, warm_up=True):
        assert candidate in self.modules
        self.samples += 1
        self.wait(1)
        if self.crashes(candidate):
            raise RunError("crashed")
        flags = set(dict(candidate.flags)) - {STRIP_ASSERTIONS}
        speed = self.random.lognormvariate(0, self.noise) * (1 + self.drift * self.clock)
        kernels = {
            f"kernel_{layer}": speed
            * self.random.lognormvariate(0, self.noise)
            * self.layer_seconds(layer, flags, str(layer) in dict(candidate.schedules))
            for layer in LAYERS
        }
        return Sample(sum(kernels.values()), kernels if by_kernel else {})
