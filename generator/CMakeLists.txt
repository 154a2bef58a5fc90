tensorproof_part(tensorproof_generator FOLDERS . recipes recipes/*
                 USES tensorproof_reference tensorproof_schemas)
tensorproof_embed(tensorproof_generator curated_files "${PROJECT_SOURCE_DIR}/cases" "*/*.json")
