load_from:
  - python_module:
      module_name: odor_pipeline.defs.definitions
