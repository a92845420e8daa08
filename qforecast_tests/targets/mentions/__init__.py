"""A toy target, which test_a_third_target.py copies into the package."""
