//! Plugins with objects and extensions, and a host for each that is made of the raw layer.

use abi::{ffi::*, AnyThread, AudioThread, Error, LoadResult, Made, MainThread, Offer};
use std::ptr::{null, null_mut};
use std::sync::Mutex;

static LOG: Mutex<String> = Mutex::new(String::new());

fn note(text: &str) {
    LOG.lock().unwrap().push_str(&format!("{text}; "));
}

mod chime {
    use super::*;
    use abi::chime::*;

    struct Library;

    impl Plugin for Library {
        fn load(path: &str) -> LoadResult<Self> {
            note(path);
            Ok(Self)
        }

        fn get_factory(_: &str) -> Option<Offer<Self>> {
            static SPARE: Mutex<Option<Offer<Library>>> = Mutex::new(None);
            let offer = Factory::as_extension::<Self>;
            SPARE.lock().unwrap().replace(offer()).or_else(|| Some(offer()))
        }
    }

    export!(Library);

    impl FactoryImpl for Library {
        fn count() -> u32 {
            0
        }

        fn describe(_: u32) -> Option<Descriptor<'static>> {
            None
        }

        fn create<'o>(_: MainThread, host: Host<'o>, id: &str) -> Option<Made<'o, raw::chime_plugin>> {
            let found = host.get_extension(EXT_LOG)?;
            assert!(HostMeter::from_extension(found.clone()).is_none());
            let descriptor = Box::new(Descriptor { id: id.into(), ..Default::default() });
            Some(ChimePlugin::provide(&ChimePluginData { descriptor }, Gain(HostLog::from_extension(found)?)))
        }
    }

    struct Gain<'o>(HostLog<'o, AnyThread>);

    impl Drop for Gain<'_> {
        fn drop(&mut self) {
            self.0.log("dropped");
        }
    }

    impl ChimePluginImpl for Gain<'_> {
        fn init(&self, _: MainThread) -> Result<(), Error> {
            Ok(())
        }

        fn activate(&self, _: MainThread, _: f64, _: u32) -> Result<(), Error> {
            Err(Error::Refused)
        }

        fn deactivate(&self, _: MainThread) {}

        fn process(&self, thread: AudioThread, process: &Process<'_>) -> Result<(), Error> {
            let events = process.in_events.on(thread);
            let Some(EventVariant::ParamEvent(gain)) = events.get(0) else { return Err(Error::Code(3)) };
            assert!(std::panic::catch_unwind(|| events.get(1)).is_err(), "an index is checked");
            for (from, to) in process.inputs[0].channels[0].iter().zip(process.outputs[0].channels[0]) {
                to.set(from * gain.value as f32);
            }
            Ok(())
        }

        fn get_extension(&self, _: &str) -> Option<Offer<Self>> {
            Some(PluginParams::as_extension::<Self>())
        }
    }

    impl PluginParamsImpl for Gain<'_> {
        fn count(&self, _: MainThread) -> u32 {
            self.0.log("counted");
            1
        }

        fn get_info(&self, _: MainThread, _: u32) -> Result<ParamInfo, Error> {
            Err(Error::Refused)
        }

        fn get_value(&self, _: MainThread, _: u32) -> Result<f64, Error> {
            Err(Error::Refused)
        }
    }

    unsafe extern "C" fn log(host: *const raw::chime_host, text: *const c_char) {
        note(&format!("{:?}: {:?}", CStr::from_ptr((*host).name), CStr::from_ptr(text)));
    }

    unsafe extern "C" fn extension(_: *const raw::chime_host, _: *const c_char) -> *const c_void {
        std::ptr::from_ref(&raw::chime_host_log { log: Some(log) }).cast()
    }

    unsafe extern "C" fn count(_: *const raw::chime_input_events) -> u32 {
        1
    }

    unsafe extern "C" fn get(list: *const raw::chime_input_events, _: u32) -> *const raw::chime_event {
        (*list).context.cast()
    }

    pub unsafe fn host() {
        let entry = raw::chime_entry;
        assert!(entry.version.major == 1 && entry.init.unwrap()(c"path".as_ptr()) && entry.init.unwrap()(c"again".as_ptr()));
        assert!(entry.get_factory.unwrap()(c"other".as_ptr()).is_null());
        let factory = entry.get_factory.unwrap()(raw::CHIME_FACTORY_ID.as_ptr()).cast::<raw::chime_factory>();
        let host = raw::chime_host { name: c"desk".as_ptr(), get_extension: Some(extension), ..Default::default() };
        let plugin = (*factory).create.unwrap()(factory, &host, c"gain".as_ptr());
        assert_eq!(CStr::from_ptr((*(*plugin).descriptor).id), c"gain");
        let params = (*plugin).get_extension.unwrap()(plugin, raw::CHIME_EXT_PARAMS_DRAFT.as_ptr());
        assert_eq!((*params.cast::<raw::chime_plugin_params>()).count.unwrap()(plugin), 1);

        let header = raw::chime_event { size: size_of::<raw::chime_param_event>() as _, r#type: raw::CHIME_PARAM as _, ..Default::default() };
        let mut event = raw::chime_param_event { header, id: 0, value: 2.0 };
        let mut samples = [1.0, 2.0, 3.0];
        let channel = samples.as_mut_ptr(); // both the input and the output
        let process = raw::chime_process {
            frames: 2,
            inputs: &raw::chime_input { channels: &channel.cast_const(), channel_count: 1 },
            outputs: &raw::chime_output { channels: &channel, channel_count: 1 },
            input_count: 1,
            output_count: 1,
            in_events: &raw::chime_input_events { context: (&raw mut event).cast(), count: Some(count), get: Some(get) },
            out_events: &Default::default(),
        };
        assert_eq!(((*plugin).process.unwrap()(plugin, &process), samples), (0, [2.0, 4.0, 3.0]));
        (&raw mut event.header.space).write_volatile(9);
        assert_eq!((*plugin).process.unwrap()(plugin, &process), 3, "an unknown variant is only its header");
        (*plugin).destroy.unwrap()(plugin);
        assert_eq!(abi::rack::raw::rack_init(), 0, "another API's load is refused, and not counted");
        (0..2).for_each(|_| entry.deinit.unwrap()());
        assert!(entry.get_factory.unwrap()(raw::CHIME_FACTORY_ID.as_ptr()).is_null(), "an offer ends at unload");
    }
}

mod rack {
    use super::*;
    use abi::rack::*;

    struct Units;

    struct Unit<'o>(Map<'o, AnyThread>);

    impl DescriptorImpl for Units {
        type Unit<'o> = Unit<'o>;

        fn instantiate<'o>(&self, _: f64, features: Vec<Box<Feature<'o>>>) -> Option<Unit<'o>> {
            features.into_iter().find_map(|feature| Map::from_extension(feature.data?)).map(Unit)
        }

        fn connect(_: &Unit<'_>, _: u32, _: *mut f32) {}

        fn run(_: &Unit<'_>, _: u32) {}

        fn extension(&self, _: &str) -> Option<Offer<Self>> {
            Some(State::as_extension::<Self>())
        }
    }

    impl StateImpl for Units {
        fn save(unit: &Unit<'_>) -> Option<String> {
            Some(unit.0.map("four").to_string())
        }
    }

    unsafe impl Plugin for Units {
        type Filter = u32;

        fn load() -> LoadResult<Self> {
            Ok(Self)
        }

        fn describe(_: u32) -> Option<Descriptor<'static, AnyThread>> {
            let data = DescriptorData { label: "unit".into(), port_kinds: vec![7].into(), port_names: vec!["in".into()] };
            Some(Descriptor::provide(&data, Self))
        }

        fn filter_new(width: u32, _: u32) -> Option<u32> {
            Some(width)
        }

        fn filter_apply(width: &u32, source: &[u32], result: &mut [u32]) {
            result.iter_mut().zip(source.iter().rev()).for_each(|(to, from)| *to = from + width);
        }

        fn free(_: *mut c_void) {}
        fn filter_set(_: &u32, _: *const c_void, _: i32) {}
        fn filter_get(_: &u32, _: *mut c_void, _: i32) {}
        fn filter_name(_: &u32) -> Result<*mut c_char, Error> { Err(Error::Refused) }
        fn checksum(_: &[u8], _: i32, _: i32) -> u32 { 0 }
        fn mix(_: &[abi::Input<'_, f32>], _: &mut [f32]) {}
        fn middle(_: RackBox, _: Color) -> Point { Point::default() }
    }

    export!(Units);

    unsafe extern "C" fn map(handle: raw::rack_map_handle, name: *const c_char) -> u32 {
        (handle as usize + CStr::from_ptr(name).count_bytes()) as _
    }

    extern "C" {
        fn free(memory: *mut c_void);
    }

    pub unsafe fn host() {
        assert_eq!(raw::rack_init(), 1);
        let units = raw::rack_describe(0);
        assert_eq!(((*units).port_count, *(*units).port_kinds, CStr::from_ptr(*(*units).port_names)), (1, 7, c"in"));
        assert!((*units).instantiate.unwrap()(units, 1.0, &null()).is_null());
        let mut map = raw::rack_map { handle: 10 as _, map: Some(map) };
        let features = [raw::rack_feature { id: c"other".as_ptr(), data: null_mut() }, raw::rack_feature { id: raw::RACK_MAP_ID.as_ptr(), data: (&raw mut map).cast() }];
        let unit = (*units).instantiate.unwrap()(units, 1.0, [&raw const features[0], &features[1], null()].as_ptr());
        let state = (*units).extension.unwrap()(raw::RACK_STATE_ID.as_ptr()).cast::<raw::rack_state>();
        let saved = (*state).save.unwrap()(unit);
        assert_eq!(CStr::from_ptr(saved), c"14");
        free(saved.cast());
        (*units).cleanup.unwrap()(unit);

        let (filter, mut pixels) = (raw::rack_filter_new(2, 2), [1, 2, 3, 4, 5]);
        raw::rack_filter_apply(filter, pixels.as_ptr(), pixels.as_mut_ptr());
        assert_eq!(pixels, [6, 5, 4, 3, 5], "the input is not written while it is borrowed");
        raw::rack_filter_delete(filter);
        raw::rack_deinit();
    }
}

fn main() {
    unsafe { (chime::host(), rack::host()) };
    assert_eq!(*LOG.lock().unwrap(), r#"path; "desk": "counted"; "desk": "dropped"; "#);
}
