# What a calibration from Flitwise 0.1 needs in order to keep its predictions. Such a file records
# no version, and holds corrections to the formulas and the stock values of 0.1.
# docs/database.md says how to add a line, and tests/abi/check_migration.sh finds those that lack.
format: 1
