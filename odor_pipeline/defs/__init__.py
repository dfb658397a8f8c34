"""Dagster: assets, checks, partitions, the sensor, the schedule and launching runs."""
