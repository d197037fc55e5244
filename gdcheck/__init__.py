"""Property-based verification of higher order and inertial game dynamics."""
