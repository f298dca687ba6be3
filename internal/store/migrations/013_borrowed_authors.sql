-- Whether the fact's author or reporter comes from another source's copy of it.
ALTER TABLE fact ADD COLUMN borrows_author INTEGER NOT NULL DEFAULT 0;
