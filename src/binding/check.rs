//! The search for the user's secrets in files and in git. It runs on the host's worker threads.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use napi_derive::napi;
use secrets::check;

use super::mask::Masker;
use super::task::{Background, Later};
use super::types::check::{Purpose, Report};
use super::types::{Variable, each};

#[napi]
pub struct Check(Arc<check::Check>);

#[napi]
impl Check {
    /// It looks for what the masker knows now.
    #[napi(constructor, catch_unwind)]
    pub fn new(masker: &mut Masker, purpose: Purpose) -> Self {
        Self(Arc::new(check::Check::new(masker.0.finder(purpose.into()))))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Report>")]
    pub fn paths(&self, paths: Vec<String>) -> Later<Report> {
        self.start(move |check| Ok(check.paths(&paths)))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Report>")]
    pub fn listed(&self, root: String, list: &[u8]) -> Later<Report> {
        let list = list.to_vec();
        self.start(move |check| Ok(check.listed(root.as_ref(), &list)))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Report>")]
    pub fn objects(
        &self,
        args: Vec<String>,
        env: Vec<Variable>,
        list: &[u8],
        lfs: String,
    ) -> Later<Report> {
        let (mut git, list) = (Command::new("git"), list.to_vec());
        git.args(args).env_clear().envs(each::<_, (String, String)>(env));
        self.start(move |check| check.objects(git, &list, lfs.as_ref()))
    }

    #[napi(catch_unwind)]
    pub fn names(&self) -> Vec<String> {
        self.0.finder.names().map(String::from).collect()
    }

    /// How many files have been read so far.
    #[napi(catch_unwind)]
    pub fn files(&self) -> f64 {
        self.0.files.load(Relaxed) as f64
    }

    #[napi(catch_unwind)]
    pub fn stop(&self) {
        self.0.is_stopped.store(true, Relaxed);
    }

    fn start(
        &self,
        work: impl FnOnce(&check::Check) -> std::io::Result<check::Report> + Send + 'static,
    ) -> Later<Report> {
        let check = self.0.clone();
        Background::start(move || {
            let report = work(&check)?;
            check.go_on()?;
            Ok(report.into())
        })
    }
}
