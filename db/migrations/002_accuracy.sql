-- The numerical error of a verdict's winner. A pair is NULL where it was not measured.
ALTER TABLE races ADD COLUMN accuracy_rms REAL;
ALTER TABLE races ADD COLUMN accuracy_worst REAL;

-- The same, of the op without its --fast-math.
ALTER TABLE races ADD COLUMN precise_accuracy_rms REAL;
ALTER TABLE races ADD COLUMN precise_accuracy_worst REAL;
