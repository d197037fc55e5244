"""Joins the equations to the solvers."""
