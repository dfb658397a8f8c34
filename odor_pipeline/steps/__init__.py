"""The pipeline's steps: what each reads, computes and checks. `defs` shows them to Dagster as assets."""
