//! Moves the mouse to a place on the screen, and presses, releases or turns there.

use super::mouse_state::Press;
use super::steps::{Driver, StepEnding};
use crate::child::{MouseEvent, ProbeRequest};
use crate::step::{Gesture, MouseTarget, Status, Stop};
use screen::Point;
use std::time::{Duration, Instant};

/// The least time between a press and a release at one point. Emacs takes a shorter press for a
/// click that follows a link, so a replay must not be quicker.
const SHORTEST_HOLD: Duration = Duration::from_millis(500);

const STILL_HELD: &str = "A button is down. Release it first.";

impl Driver {
    pub(super) fn click(
        &mut self,
        place: &MouseTarget,
        button: u64,
        count: u64,
    ) -> Result<StepEnding, Stop> {
        if self.mouse.held.is_some() {
            return Ok(StepEnding::new(Status::Error, STILL_HELD));
        }
        match self.point_at(place) {
            Ok(point) => self.send_mouse(point, MouseEvent::Click { button, count }),
            Err(ending) => Ok(ending),
        }
    }

    pub(super) fn gesture(
        &mut self,
        gesture: Gesture,
        place: &MouseTarget,
        button: u64,
    ) -> Result<StepEnding, Stop> {
        let point = match self.point_at(place) {
            Ok(point) => point,
            Err(ending) => return Ok(ending),
        };
        let event = match (gesture, self.mouse.held) {
            (Gesture::Press, Some(_)) => {
                return Ok(StepEnding::new(Status::Error, STILL_HELD));
            }
            (Gesture::Release, None) => {
                return Ok(StepEnding::new(Status::Error, "No button is down."));
            }
            (Gesture::Press, None) => MouseEvent::Press { button },
            (Gesture::Release, Some(press)) => {
                if press.point == point {
                    self.deadline
                        .sleep(SHORTEST_HOLD.saturating_sub(press.time.elapsed()))?;
                }
                self.mouse.held = None;
                MouseEvent::Release {
                    button: press.button,
                }
            }
            (Gesture::Move, held) => MouseEvent::Move {
                button: held.map(|press| press.button),
            },
            (Gesture::WheelUp, _) => MouseEvent::Wheel { up: true },
            (Gesture::WheelDown, _) => MouseEvent::Wheel { up: false },
        };
        let ending = self.send_mouse(point, event)?;
        if gesture == Gesture::Press {
            self.mouse.held = Some(Press {
                button,
                point,
                time: Instant::now(),
            });
        }
        Ok(ending)
    }

    /// The point on the screen that `place` names. If `place` is empty, the mouse stays where it
    /// is, or goes to the start of the window if it has not been used yet.
    fn point_at(&self, place: &MouseTarget) -> Result<Point, StepEnding> {
        let found = match (&place.text, self.mouse.point) {
            (Some(text), _) => self.screen.locate(text, place.window),
            (None, Some(point)) if *place == MouseTarget::default() => Ok(point),
            (None, _) => self.screen.point_in_body(
                place.row.unwrap_or(0),
                place.column.unwrap_or(0),
                place.window,
            ),
        };
        found.map_err(|problem| StepEnding::new(Status::Error, problem))
    }

    fn send_mouse(&mut self, point: Point, event: MouseEvent) -> Result<StepEnding, Stop> {
        self.mouse.point = Some(point);
        self.request(ProbeRequest::Mouse { point, event })
    }
}
