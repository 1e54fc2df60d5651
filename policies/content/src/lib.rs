//! Checks documents as they will be after a write.
