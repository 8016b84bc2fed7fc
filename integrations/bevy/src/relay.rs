//! Leaves a player's calls of every frame to the render thread, which goes through its state
//! anyway. On the game thread that state is out of the cache, and a call may have to wake a decoder.

use std::sync::{Mutex, MutexGuard, PoisonError};

use mfv_runtime::{Event, FrameIndex, Player, Position};

#[derive(Debug)]
pub(crate) struct Relay {
    player: Player,
    mail: Mutex<Mail>,
}

#[derive(Debug, Default)]
struct Mail {
    /// Not yet passed to the player.
    followed: Option<Position>,
    /// `None` once the game has taken it.
    news: Option<News>,
}

#[derive(Debug)]
pub(crate) struct News {
    pub(crate) events: Vec<Event>,
    pub(crate) target: Option<FrameIndex>,
}

impl Relay {
    pub(crate) fn new(player: Player) -> Self {
        Self { player, mail: Mutex::default() }
    }

    /// The player, which by then has had every earlier command.
    pub(crate) fn player(&self) -> &Player {
        self.deliver_follow();
        &self.player
    }

    pub(crate) fn follow(&self, position: Position) {
        let mail = &mut self.mail();
        // Merging two moves could make a jump of them, which raises no markers.
        self.pass_on(mail);
        mail.followed = Some(position);
    }

    /// For the render thread, before it renders.
    pub(crate) fn deliver_follow(&self) {
        self.pass_on(&mut self.mail());
    }

    /// For the render thread, after it has rendered. Until the game takes this news, later events
    /// wait in the runtime's queue, which is bounded.
    pub(crate) fn gather_news(&self) {
        self.mail().news.get_or_insert_with(|| self.news());
    }

    /// For the game thread, which gathers it too if nothing has been rendered since the last time.
    pub(crate) fn take_news(&self) -> News {
        let mail = &mut self.mail();
        mail.news.take().unwrap_or_else(|| {
            self.pass_on(mail);
            self.news()
        })
    }

    fn pass_on(&self, mail: &mut Mail) {
        if let Some(position) = mail.followed.take() {
            self.player.follow(position);
        }
    }

    fn news(&self) -> News {
        let events = std::iter::from_fn(|| self.player.poll_event()).collect();
        News { events, target: self.player.target() }
    }

    fn mail(&self) -> MutexGuard<'_, Mail> {
        self.mail.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use mfv_runtime::{Budget, CpuOutput, PlayerOptions, Runtime};

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    /// On frame 25 of a clip with a marker at 30, in which a quarter of a second is 6 frames.
    fn paused() -> (Relay, CpuOutput) {
        let runtime = Runtime::new(Budget::default()).unwrap();
        let (player, mut output) = runtime.cpu_player(Default::default(), PlayerOptions::default());
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/numbered/25-b.mfv");
        player.open(std::path::Path::new(path)).unwrap();
        output.wait_for(player.seek(FrameIndex(25)), PATIENCE).unwrap();
        (Relay::new(player), output)
    }

    #[test]
    fn news_comes_once_whether_or_not_anything_is_rendered() {
        let (relay, _output) = paused();
        let refusals = |news: News| {
            news.events.iter().filter(|event| matches!(event, Event::SeekFailed { .. })).count()
        };
        for renders in [0, 1, 2] {
            relay.player().seek(FrameIndex(999));
            (0..renders).for_each(|_| relay.gather_news());
            assert_eq!([refusals(relay.take_news()), refusals(relay.take_news())], [1, 0]);
        }
    }

    #[test]
    fn news_that_is_not_taken_does_not_grow() {
        let (relay, _output) = paused();
        relay.take_news();
        for _ in 0..3 {
            relay.player().seek(FrameIndex(999));
            relay.gather_news();
        }
        assert_eq!([(); 3].map(|()| relay.take_news().events.len()), [1, 2, 0]);
    }

    #[test]
    fn a_later_command_is_not_undone_by_a_follow_that_waited() {
        let (relay, _output) = paused();
        relay.follow(FrameIndex(26).into());
        assert_eq!(relay.take_news().target, Some(FrameIndex(26)));
        relay.follow(FrameIndex(100).into());
        relay.player().seek(FrameIndex(7));
        assert_eq!(relay.take_news().target, Some(FrameIndex(7)));
    }

    #[test]
    fn two_short_moves_between_renders_still_raise_their_marker() {
        let (relay, mut output) = paused();
        [31, 36].into_iter().for_each(|frame| relay.follow(FrameIndex(frame).into()));
        let began = Instant::now();
        while relay.player().frame() != Some(FrameIndex(36)) {
            assert!(began.elapsed() < PATIENCE, "it never came");
            output.render();
        }
        let is_marker = |event: &Event| matches!(event, Event::Marker(it) if it.frame.0 == 30);
        assert!(relay.take_news().events.iter().any(is_marker));
    }
}
