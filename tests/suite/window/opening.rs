//! Another file comes into an open window, by a drop or by the dialog.

use super::desktop::Desktop;
use super::{GREEN, RED, ahead, has_error, room};
use crate::support::*;
use std::os::unix::fs::PermissionsExt;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{self, ClientMessageEvent, ConnectionExt, EventMask, PropMode};
use x11rb::wrapper::ConnectionExt as _;

/// As a file manager does, by version 5 of the XDND protocol.
fn drop_file(window: &Desktop, path: &std::path::Path) -> Result<(), Box<dyn std::error::Error>> {
    let (x, screen) = x11rb::connect(Some(&window.display))?;
    let (source, root) = (x.generate_id()?, x.setup().roots[screen].root);
    x.create_window(
        0,
        source,
        root,
        0,
        0,
        1,
        1,
        0,
        xproto::WindowClass::INPUT_ONLY,
        0,
        &Default::default(),
    )?;
    let target = x.get_input_focus()?.reply()?.focus;
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let send = |name, data: [u32; 5]| {
        x.send_event(
            false,
            target,
            EventMask::NO_EVENT,
            ClientMessageEvent::new(32, target, atom(name), data),
        )
    };
    x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME)?;
    send("XdndEnter", [source, 5 << 24, atom("text/uri-list"), 0, 0])?;
    send("XdndPosition", [source, 0, 0, 0, atom("XdndActionCopy")])?;
    x.flush()?;
    let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } = loop {
        if let Event::SelectionRequest(request) = x.wait_for_event()? {
            break request;
        }
    };
    let list = format!("file://{}\r\n", path.display()).replace(' ', "%20");
    x.change_property8(PropMode::REPLACE, requestor, property, target, list.as_bytes())?;
    let response_type = xproto::SELECTION_NOTIFY_EVENT;
    let answer = xproto::SelectionNotifyEvent {
        response_type,
        sequence: 0,
        time,
        requestor,
        selection,
        target,
        property,
    };
    x.send_event(false, requestor, EventMask::NO_EVENT, answer)?;
    send("XdndDrop", [source, 0, 0, 0, 0])?;
    while !matches!(x.flush().and_then(|()| x.wait_for_event())?, Event::ClientMessage(message) if message.type_ == atom("XdndFinished"))
    {
    }
    Ok(())
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_dropped_file_opens_and_a_broken_one_says_why_until_it_is_mended() {
    let folder = Folder::with("w.txt", room(RED));
    folder.write("my green.txt", room(GREEN)).write("broken.txt", "BOX 0 0 0 1 1 1\nBOX 1 2");
    let window = Desktop::open(&folder, "w.txt --yaw 1 --record r.walk", &[]);
    window.shows("the first world opened", ahead(RED));
    drop_file(&window, &folder.path("my green.txt")).unwrap();
    window.shows("the second took its place", ahead(GREEN));
    window.does("search --name green.txt");
    assert_eq!(window.pose()[3], 0.0, "the command line's pose was for its own world");
    assert!(folder.read("r.walk").contains("pose"));

    drop_file(&window, &folder.path("broken.txt")).unwrap();
    window.shows("the error lay over the last world", |picture| {
        has_error(picture) && ahead(GREEN)(picture)
    });
    window.does("key Escape");
    window.shows("it was closed", |picture| !has_error(picture));
    drop_file(&window, &folder.path("broken.txt")).unwrap();
    window.shows("it came again", has_error);
    folder.write("broken.txt", room(RED));
    window.shows("the mended file opened", |picture| !has_error(picture) && ahead(RED)(picture));
    folder.write("broken.txt", room(GREEN));
    window.shows("it is the one that is watched", ahead(GREEN));
    window.quit();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_dialog_and_the_editor_are_the_systems_own() {
    let folder = Folder::with("w.txt", room(RED));
    folder.write("green.txt", room(GREEN));
    for (name, script) in
        [("zenity", "echo \"$PWD/green.txt\""), ("xdg-open", "echo \"$@\" > new && mv new opened")]
    {
        let name = format!("bin/{name}");
        folder.write(&name, format!("#!/bin/sh\n{script}"));
        std::fs::set_permissions(folder.path(&name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:/usr/bin:/bin", folder.path("bin").display());
    let window = Desktop::open(
        &folder,
        "w.txt",
        &[("PATH", &path), ("DBUS_SESSION_BUS_ADDRESS", "disabled:")],
    );
    window.shows("the first world opened", ahead(RED));
    window.does("key ctrl+o");
    window.shows("the chosen one opened", ahead(GREEN));
    window.does("key i e");
    eventually("the editor ran", || folder.path("opened").exists());
    assert!(folder.read("opened").ends_with("/green.txt\n"));
    window.quit();
}
