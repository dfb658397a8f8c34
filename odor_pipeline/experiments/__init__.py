"""Experiment files, and what each kind of experiment computes."""
