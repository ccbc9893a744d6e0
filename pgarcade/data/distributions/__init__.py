"""π(·|s): how a network's outputs become a choice of action. One file for each kind."""
