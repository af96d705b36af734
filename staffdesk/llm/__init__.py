"""Chat models: providers, the streaming client, the embedded model and token counts."""
