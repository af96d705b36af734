"""How well a model serves as the assistant: labelled requests, their marking, and the run."""
