"""The passes that run in Python."""

from iree_dispatch_py.passes.base import Pass
from iree_dispatch_py.passes.clone_producers import CloneProducers
from iree_dispatch_py.passes.describe_ops import DescribeOps
from iree_dispatch_py.passes.form_dispatch_regions import FormDispatchRegions
from iree_dispatch_py.passes.outline_dispatch_regions import OutlineDispatchRegions
from iree_dispatch_py.passes.pipeline import DispatchPipeline
from iree_dispatch_py.passes.specialize_dispatches import SpecializeDispatches
from iree_dispatch_py.passes.tag_fusion_groups import TagFusionGroups
from iree_dispatch_py.passes.wrap_fusion_groups import WrapFusionGroups

PASSES: dict[str, type[Pass]] = {
    cls.name: cls
    for cls in (
        FormDispatchRegions,
        TagFusionGroups,
        WrapFusionGroups,
        CloneProducers,
        DispatchPipeline,
        OutlineDispatchRegions,
        SpecializeDispatches,
        DescribeOps,
    )
}
