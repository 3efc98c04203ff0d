-- The flags with which a run asked for an expression, in its user's names. Else empty.
ALTER TABLE runs ADD COLUMN spelling TEXT NOT NULL DEFAULT '';
