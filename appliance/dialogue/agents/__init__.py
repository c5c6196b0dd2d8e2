"""The orchestrator, the interviewer, the companion and the memory builder, and the guards on what they write."""
