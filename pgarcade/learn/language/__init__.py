"""A pretrained language model as the policy. Only the network and the collecting are new."""
