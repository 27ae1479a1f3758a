//! The salsa database that the server and the command line share.
