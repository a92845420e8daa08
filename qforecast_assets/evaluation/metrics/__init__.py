"""Skill, with intervals, beside the baselines."""
