//! What running code needs: threads, tensors in files and devices.
