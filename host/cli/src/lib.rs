//! The playset command line, as a program and as a library.
