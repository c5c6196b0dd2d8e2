"""The catalogue of models, their conversion, the LLM and the embedder."""
