"""Reading the weights off somebody's own loss, and saying which estimator they are."""
