"""Runs our passes and IREE's on the same programs, and judges what they make.

Nothing here reads IR through `iree_dispatch_py`'s analyses, so that it cannot share their faults.
"""
