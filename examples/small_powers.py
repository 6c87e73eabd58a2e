"""A rewrite: `x ** 2` and `x ** 3` as products. Use it as --rewrite=small_powers.py:SmallPowers."""

from iree_dispatch_py import Rewrite, Term


class SmallPowers(Rewrite):
    name = "small-powers"

    def match(self, term):
        match term:
            case Term("math.powf", [Term(tensor=base, read=read), 2.0 | 3.0 as exponent]):
                # The base must be a whole tensor, which is read in its own order and shape.
                if read and read.is_identity and base.type is term.tensor.type:
                    return base, exponent
        return None

    def replace(self, match, variant, build):
        base, exponent = match
        return build.elementwise([base], lambda x: x * x if exponent == 2 else x * x * x)
