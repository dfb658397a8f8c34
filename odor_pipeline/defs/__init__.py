"""Dagster: a module of assets for each stage, and the resources, jobs, sensors and schedule around them."""
