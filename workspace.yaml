# The study is the folder that QFORECAST_STUDY names, or else ./qforecast-demo.
load_from:
  - python_module:
      module_name: qforecast_assets.orchestration.definitions
      location_name: qforecast
