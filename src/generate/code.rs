//! The codes of the requests that `generate` and `stress` refuse.

crate::diagnostic::codes! {
    NOT_INVERTIBLE = "generate::not_invertible",
    UNFIT_REQUEST = "generate::unfit_request",
    NOT_FOUND = "generate::not_found",
    CANNOT_RUN = "stress::cannot_run",
}
