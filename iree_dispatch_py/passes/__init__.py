"""The passes that run in Python."""

from iree_dispatch_py.passes.base import Pass
from iree_dispatch_py.passes.clone_producers import CloneProducers
from iree_dispatch_py.passes.describe_ops import DescribeOps
from iree_dispatch_py.passes.dispatch_pipeline import DispatchPipeline
from iree_dispatch_py.passes.form_dispatch_regions import (
    FormDispatchRegions,
    TagFusionGroups,
    WrapFusionGroups,
)
from iree_dispatch_py.passes.module_passes import (
    ApplyRewrites,
    OutlineDispatchRegions,
    SpecializeDispatches,
)

PASSES: dict[str, type[Pass]] = {
    cls.name: cls
    for cls in (
        FormDispatchRegions,
        TagFusionGroups,
        WrapFusionGroups,
        CloneProducers,
        DispatchPipeline,
        ApplyRewrites,
        OutlineDispatchRegions,
        SpecializeDispatches,
        DescribeOps,
    )
}
