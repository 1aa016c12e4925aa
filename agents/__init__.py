"""Agents turn events into events. They report, and the arbitrator chooses."""
