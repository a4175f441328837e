//! The page, served and fed as a fight goes on: `fireteam play`, and `fireteam view --follow`.
//!
//! The fight runs on the main thread, and adds pieces of its trace to a [`Feed`](server::Feed). The server has a thread of its
//! own, and gives each tab the feed at that tab's own pace, so no tab can hold up the fight or another tab.

mod follow;
mod messages;
mod server;
mod session;

pub(crate) use follow::follow;
pub(crate) use session::play;
