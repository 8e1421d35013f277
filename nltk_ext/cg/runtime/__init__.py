"""Applying compiled rules to windows of cohorts."""
