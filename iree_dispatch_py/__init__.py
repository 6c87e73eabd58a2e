"""IREE's dispatch region formation, on MLIR's Python bindings. Importing it imports no bindings."""

import importlib
from typing import TYPE_CHECKING

from iree_dispatch_py.api import explain, form_dispatch_regions, specialize_dispatches
from iree_dispatch_py.bindings.affine import IndexingMap
from iree_dispatch_py.errors import (
    BindingsError,
    CheckError,
    CompileError,
    DispatchError,
    InvalidIRError,
    MachineError,
    OptionError,
    PlanError,
    PolicyError,
    RunError,
    TagError,
)
from iree_dispatch_py.fusion.cost.cost_model import CostModel
from iree_dispatch_py.fusion.cost.policy import CostDriven
from iree_dispatch_py.fusion.decision import Decision, accept, refuse
from iree_dispatch_py.fusion.group import Group
from iree_dispatch_py.fusion.partition import Partition
from iree_dispatch_py.fusion.policies.classic import Classic
from iree_dispatch_py.fusion.policies.iree_3_14 import Iree314
from iree_dispatch_py.fusion.policies.policy import Policy
from iree_dispatch_py.graph.model import Node, Use
from iree_dispatch_py.ops.description import OpDescription, describe
from iree_dispatch_py.ops.registration import register_op
from iree_dispatch_py.passes.clone_producers import CloneProducers
from iree_dispatch_py.passes.dispatch_pipeline import DispatchPipeline
from iree_dispatch_py.passes.form_dispatch_regions import (
    FormDispatchRegions,
    TagFusionGroups,
    WrapFusionGroups,
)
from iree_dispatch_py.passes.module_passes import OutlineDispatchRegions, SpecializeDispatches

if TYPE_CHECKING:
    from iree_dispatch_py.compiler.driver import compile_model
    from iree_dispatch_py.diff.changes import diff_reports
    from iree_dispatch_py.plans.entries import Schedule
    from iree_dispatch_py.plans.plan import Plan
    from iree_dispatch_py.report.document import Report
    from iree_dispatch_py.rewrites.rewrite import Rewrite
    from iree_dispatch_py.rewriting.matching import Term
    from iree_dispatch_py.runtime.loading import load_module
    from iree_dispatch_py.runtime.options import RunOptions
    from iree_dispatch_py.schedules.scheduler import Scheduler
    from iree_dispatch_py.tuning.driver import tune
    from iree_dispatch_py.tuning.result import TuneResult

__all__ = [
    "BindingsError",
    "CheckError",
    "Classic",
    "CloneProducers",
    "CompileError",
    "CostDriven",
    "CostModel",
    "Decision",
    "DispatchError",
    "DispatchPipeline",
    "FormDispatchRegions",
    "Group",
    "IndexingMap",
    "InvalidIRError",
    "Iree314",
    "MachineError",
    "Node",
    "OpDescription",
    "OptionError",
    "OutlineDispatchRegions",
    "Partition",
    "Plan",
    "PlanError",
    "Policy",
    "PolicyError",
    "Report",
    "Rewrite",
    "RunError",
    "RunOptions",
    "Schedule",
    "Scheduler",
    "SpecializeDispatches",
    "TagError",
    "TagFusionGroups",
    "Term",
    "TuneResult",
    "Use",
    "WrapFusionGroups",
    "accept",
    "compile_model",
    "describe",
    "diff_reports",
    "explain",
    "form_dispatch_regions",
    "load_module",
    "refuse",
    "register_op",
    "specialize_dispatches",
    "tune",
]

# Most runs need none of these, and start-up time counts.
_IMPORTED_LATE = {
    "Plan": "plans.plan",
    "compile_model": "compiler.driver",
    "diff_reports": "diff.changes",
    "Report": "report.document",
    "Rewrite": "rewrites.rewrite",
    "Schedule": "plans.entries",
    "Scheduler": "schedules.scheduler",
    "Term": "rewriting.matching",
    "load_module": "runtime.loading",
    "RunOptions": "runtime.options",
    "tune": "tuning.driver",
    "TuneResult": "tuning.result",
}


def __getattr__(name: str) -> object:
    if name not in _IMPORTED_LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_IMPORTED_LATE[name]}"), name)
