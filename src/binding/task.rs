//! Work on one of the host's worker threads, whose result is a promise.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi::{Env, Error, Result, Task};

pub type Later<T> = AsyncTask<Background<T>>;

pub struct Background<T>(Option<Box<dyn FnOnce() -> Result<T> + Send>>);

impl<T: ToNapiValue + TypeName + Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> AsyncTask<Self> {
        AsyncTask::new(Self(Some(Box::new(work))))
    }
}

impl<T: ToNapiValue + TypeName + Send + 'static> Task for Background<T> {
    type Output = T;
    type JsValue = T;

    fn compute(&mut self) -> Result<T> {
        // A panic that left a worker thread would take the host down.
        let outcome = self.0.take().and_then(|work| catch_unwind(AssertUnwindSafe(work)).ok());
        outcome.unwrap_or_else(|| Err(Error::from_reason("the work did not finish")))
    }

    fn resolve(&mut self, _: Env, result: T) -> Result<T> {
        Ok(result)
    }
}
