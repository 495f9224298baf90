"""Event-B predicates as SMT-LIB formulas about membership."""
