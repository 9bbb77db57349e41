use playset_input::DeviceEvent::{self, Axis, Press, Release};
use playset_input::{Capture, Captured, Device, Key};

/// What is captured from `events`, after `before`. The game must get none of them but releases.
fn captured(device: Option<Device>, before: &[DeviceEvent], events: &[DeviceEvent]) -> String {
    let mut capture = Capture::default();
    assert!(before.iter().all(|&event| capture.filter(event) == Some(event)));
    capture.start(device);
    assert!(events.iter().all(|&event| matches!(capture.filter(event), None | Some(Release(_)))));
    match capture.take() {
        Some(Captured::Keys(keys)) => keys.to_string(),
        Some(_) => "canceled".to_owned(),
        None => "listening".to_owned(),
    }
}

#[test]
fn it_takes_a_key_a_button_a_notch_a_direction_or_a_chord() {
    let (shift, pull) = (Key::LeftShift, |by| Axis(Key::LeftTrigger, [by, 0.0]));
    for (events, expected) in [
        (&[Press(shift), Release(shift)][..], "LeftShift"),
        (
            &[Axis(Key::MouseMotion, [500.0, 0.0]), Press(Key::MouseBack), Release(Key::MouseBack)],
            "MouseBack",
        ),
        (&[Press(shift), Axis(Key::MouseWheel, [-1.0, 0.0])], "LeftShift+WheelDown"),
        (&[Axis(Key::RightStick, [-0.8, 0.3]), Axis(Key::RightStick, [-1.0, 0.0])], "RightStickLeft"),
        (&[pull(0.9), pull(0.5), pull(0.1)], "LeftTrigger"),
        (&[pull(1.0), Press(Key::PadSouth), pull(0.0)], "LeftTrigger+PadSouth"),
        (&[Press(Key::LeftAlt), Press(shift), Press(Key::K)], "LeftShift+LeftAlt+K"),
    ] {
        assert_eq!(captured(None, &[], events), expected);
    }
}

#[test]
fn drift_and_what_was_down_before_do_not_count() {
    let stick = |y| Axis(Key::LeftStick, [0.0, y]);
    assert_eq!(
        captured(None, &[], &[stick(0.3), stick(-0.45), Axis(Key::RightTrigger, [0.2, 0.0])]),
        "listening"
    );
    let before = [Press(Key::Enter), stick(1.0)];
    assert_eq!(captured(None, &before, &[Press(Key::Enter), Release(Key::Enter), stick(0.9)]), "listening");
    assert_eq!(captured(None, &before, &[stick(0.0), stick(-0.9)]), "LeftStickDown");
}

#[test]
fn escape_start_the_other_device_and_the_game_cancel() {
    for key in [Key::Escape, Key::PadStart, Key::PadEast] {
        assert_eq!(captured(Some(Device::Keyboard), &[], &[Press(key)]), "canceled");
    }
    let mut capture = Capture::default();
    capture.start(None);
    capture.cancel();
    assert_eq!(
        (capture.take(), capture.filter(Press(Key::E))),
        (Some(Captured::Canceled), Some(Press(Key::E)))
    );
}

#[test]
fn an_axis_is_a_whole_stick_and_reaches_the_game_again_once_it_has_come_back() {
    let (mut capture, stick) = (Capture::default(), |x| Axis(Key::RightStick, [x, 0.0]));
    capture.start_for_axis(None);
    let passed = [1.0, 0.8, 0.1, 1.0].map(|x| capture.filter(stick(x)) == Some(stick(x)));
    assert_eq!(capture.take(), Some(Captured::Keys(Key::RightStick.into())));
    assert_eq!(passed, [false, false, true, true]);
}
