"""A builder and a runner with a made-up model and clock, on which the search runs in no time.

The model has four layers, each a convolution with an epilogue. Layer N has the ops 2N and 2N + 1.
"""

import math
import random
from dataclasses import dataclass, field

from iree_dispatch_py import RunError
from iree_dispatch_py.iree_flags import STRIP_ASSERTIONS
from iree_dispatch_py.plans.entries import Action, Entry, Pattern
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Dispatch, FunctionReport, Kernel, KernelOp, PlacedOp
from iree_dispatch_py.tuning.candidates import Built, Change, Sample

TILING = "iree-opt-data-tiling"
EARLY = "iree-opt-experimental-early-data-tiling"
IM2COL = "iree-global-opt-use-im2col-for-convs"
O3 = "iree-opt-level"
PREPROCESSING = "iree-preprocessing-pass-pipeline"
REASSOCIATE = "iree-llvmcpu-reassociate-fp-reductions"
LAYERS = range(4)


def ops_of(layer):
    return frozenset({(0, 2 * layer), (0, 2 * layer + 1)})


def change(action, layer):
    entry = Entry(action, Pattern((f"conv {layer}", "add")[: 1 + (action is Action.SPLIT)]))
    return Change(f"{action} {layer}", (ops_of(layer),), (entry,))


@dataclass
class StandIn:
    layer_seconds: object
    """From a layer, the set of flags that are on, and the set of actions there."""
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
            if self.clock + 10 > start + seconds and (each.flags or each.changes):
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
        fingerprint = repr((sorted(flags), [each.title for each in candidate.changes]))
        self.modules.add(candidate)
        actions = [Action.SPLIT, *[Action.NO_DATA_TILE] * (flags & {TILING, EARLY} == {TILING})]
        offered = [change(action, layer) for layer in LAYERS for action in actions]
        offered = tuple(each for each in offered if each not in candidate.changes)
        return Built(fingerprint, candidate.plan, self.report(candidate), (), offered)

    def actions(self, candidate, layer):
        return {c.entries[0].action for c in candidate.changes if c.ops == ops_of(layer)}

    def report(self, candidate):
        dispatches, kernels = [], []
        for layer in LAYERS:
            ops = tuple(PlacedOp("op", "", "", "", order=n) for _, n in sorted(ops_of(layer)))
            dispatches.append(Dispatch(layer, ops[0], ops, 0, 0, "", kernel=f"kernel_{layer}"))
            names = ["conv", *sorted(self.actions(candidate, layer))]
            content = tuple(KernelOp(name, "") for name in names)
            kernels.append(Kernel(f"kernel_{layer}", 1, 0, 0, ops=content))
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
            * self.layer_seconds(layer, flags, self.actions(candidate, layer))
            for layer in LAYERS
        }
        return Sample(sum(kernels.values()), kernels if by_kernel else {})
