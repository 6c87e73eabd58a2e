"""Mistakes in a policy that would otherwise pass in silence."""

import pytest

import iree_dispatch_py as idp


def test_an_option_in_the_class_body_is_the_default():
    class Eager(idp.Classic):
        aggressive_fusion = True

    assert Eager().aggressive_fusion
    assert not Eager(aggressive_fusion=False).aggressive_fusion


@pytest.mark.parametrize(
    ("name", "advice"),
    [("decide_consumers", "did you mean 'decide_consumer'"), ("consumer_is_root", "decide_root")],
)
def test_a_method_that_overrides_nothing(layers, name, advice):
    policy = type("Slip", (idp.Classic,), {name: lambda self, use, group: None})()
    with pytest.warns(UserWarning, match=advice):
        idp.explain(layers, policy=policy)


def test_an_option_that_is_not_a_bool(layers):
    with pytest.raises(idp.OptionError, match="takes a bool, not 'false'"):
        idp.explain(layers, aggressive_fusion="false")
