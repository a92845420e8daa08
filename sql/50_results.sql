CREATE VIEW metrics AS FROM stored.metrics;

CREATE VIEW verdicts AS FROM stored.verdicts;

CREATE VIEW validity AS FROM stored.validity;

CREATE VIEW plans AS FROM stored.plans;

CREATE VIEW agreement AS FROM stored.agreement;

CREATE VIEW uptake AS FROM stored.uptake;
